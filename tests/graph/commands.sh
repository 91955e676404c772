#!/usr/bin/env bash
# Tests nd4c run and nd4c inspect as a user runs them. Usage: commands.sh FOLDER_OF_THE_PROGRAMS
PATH=$(realpath "$1"):$PATH
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

make_layer
run=(nd4c run layer.onnx --input x=x.npy)

# Running
expect 0 '^y: float32 \[2, 2\] -> new/folder/y.npy$' "${run[@]}" --output new/folder
expect_array new/folder/y.npy '[[7, 0], [0, 2]]'
expect 0 'product: .*y: ' "${run[@]}" --output=out --value product --value y --device cpu
expect_array out/product.npy '[[7, -10], [-1, 2]]'
expect 0 $'\nmedian_us [0-9]+\\.[0-9]$' "${run[@]}" --output out --repeat 3
expect 0 'us per run .*% +1  MatMul.*all steps$' "${run[@]}" --output out --profile --trace t.json
expect 0 'MatMul.* X' with_numpy '
import json
print(*(event["name"] + " " + event["ph"] for event in json.load(open("t.json"))["traceEvents"]))'

# Inspecting
expect 0 'x: float32 \[batch, 2\].*y: any \[...\].*ops: 2.*1  MatMul.*1  Relu.*4 elements in 16 b' \
    nd4c inspect layer.onnx
expect 0 '^digraph .*n1 \[label="MatMul\\ndense\\nw: float32 \[2, 2\]"\];.*n0 -> n1;.*n2 -> n3;' \
    nd4c inspect layer.onnx --dot

# Names that are not plain
long=$(printf 'n%.0s' {1..300})
graph='inputs {name: "a=b" type {array {type: 1}}}'
input=a=b
for name in ../up "$PWD/absolute" a/b a_b 'a\\b' 'q\"];&lt;\n\033' "$long"; do
    graph+=" nodes {type: \"Add\" inputs: [\"$input\", \"a=b\"] outputs: \"$name\"}"
    graph+=" outputs {name: \"$name\"}"
    input=$name
done
encode_model "$graph" >names.onnx
with_numpy 'np.save("c=d.npy", np.float32(1))'
expect 0 'a/b: float32 \[\] -> in/side/a_b_2.npy' \
    nd4c run names.onnx --input a=b=c=d.npy --output in/side
expect 0 '^7$' bash -c 'find in/side -type f | wc --lines'
expect 0 '^side$' ls -A in
expect 1 '' test -e absolute.npy
expect_array in/side/.._up.npy 2
expect_array in/side/a_b_2.npy 4
expect_array in/side/a_b.npy 5
expect_array in/side/a_b_3.npy 6
expect_array "in/side/${long:0:240}.npy" 8
expect 0 'q"];&lt;\\x0a\\x1b: ' nd4c inspect names.onnx
expect 0 'label="Add\\nq\\"];&amp;lt;\\\\x0a\\\\x1b"];' nd4c inspect names.onnx --dot
mkdir linked
ln -s ../elsewhere linked/y.npy
expect 1 'linked/y.npy: it exists, and is not a regular file' "${run[@]}" --output linked
expect 0 '^y.npy$' ls -A linked
expect 1 '' test -e elsewhere

# Failures
head -c 40 layer.onnx >short.onnx
encode_model 'nodes {type: "Foo" outputs: "a"} nodes {type: "Bar" outputs: "b"}' >unknown.onnx
expect 1 '^nd4c inspect: short.onnx: ' nd4c inspect short.onnx
expect 1 'unsupported ops: Foo.*, Bar' nd4c inspect unknown.onnx
expect 1 'x.npy: .* neither an ONNX model nor' nd4c inspect x.npy
expect 1 'the input "x" is missing' nd4c run layer.onnx --output failed
expect 1 'no input "z" \(its inputs are: x\)' nd4c run layer.onnx --input z=x.npy --output failed
expect 1 'absent.npy: No such file' nd4c run layer.onnx --input x=absent.npy --output failed
expect 1 'has shape \[\], but must' nd4c run layer.onnx --input x=c=d.npy --output failed
expect 1 'abacus' "${run[@]}" --output failed --device abacus
expect 1 '' test -e failed
expect 1 'x.npy/y.npy: Not a directory' "${run[@]}" --output x.npy
expect 1 'cannot write absent/t.json' "${run[@]}" --output out --trace absent/t.json

# Command lines
expect 0 '^Usage: nd4c run .*Example:' nd4c run --help
expect 0 '^Usage: nd4c inspect .*Examples:' nd4c inspect --help
expect 2 'MODEL is missing' nd4c run --output out
expect 2 'MODEL is missing' nd4c inspect --dot
expect 2 '--output DIR is missing' "${run[@]}"
expect 2 'a value must follow "--output"' "${run[@]}" --output
expect 2 'NAME=FILE.npy, not "x.npy"' nd4c run layer.onnx --input x.npy --output out
expect 2 '--repeat takes .* not "0"' "${run[@]}" --output out --repeat 0
expect 2 'unexpected "--fast"' "${run[@]}" --output out --fast
expect 2 'unexpected "other.onnx"' "${run[@]}" other.onnx
expect 2 'unexpected "--profile"' "${run[@]}" --output out -- --profile
cp layer.onnx ./-layer.onnx
expect 0 'out/y.npy' nd4c run --input x=x.npy --output out -- -layer.onnx
expect 0 '^digraph' nd4c inspect --dot -- -layer.onnx

report_total
