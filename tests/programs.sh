#!/usr/bin/env bash
# Tests nd4c and nd4c-optest as a user runs them. Usage: tests/programs.sh FOLDER_OF_THE_PROGRAMS
PATH=$(realpath "$1"):$PATH
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/expect.sh"

# array VALUES [DTYPE [SHAPE]]
array() {
    echo "{\"dtype\": \"${2:-float32}\", \"shape\": ${3:-[2]}, \"values\": $1}"
}

# sum OUTPUT [INPUT]: a case that adds INPUT, or [1, 2], to itself.
sum() {
    local input=${2:-$(array '[1, 2]')}
    echo "{\"op\": \"add\", \"in\": [$input, $input], \"out\": [$1]}"
}

# expect_case STATUS REGEX CASE: the same for a file of one case.
expect_case() {
    echo "$3" >one.jsonl
    expect "$1" "$2" nd4c-optest one.jsonl
}

right=$(sum "$(array '[2, 4]')")
wrong=$(sum "$(array '[2, 5]')")
missing='{"op": "no_such_op"}'
printf '%s\n' "$right" "" "$wrong" "$missing" >mixed.jsonl
gzip --keep mixed.jsonl

# Results
expect_case 0 '1 passed, 0 failed$' "$right"
expect 1 'mixed.jsonl:3: add.*output 0 at \[1\]: expected 5, got 4' nd4c-optest mixed.jsonl
expect 1 'mixed.jsonl.gz:4: no_such_op.*1 passed, 2 failed$' nd4c-optest mixed.jsonl.gz
expect_case 0 '1 passed' "$(sum "$(array '[2, 4.0004]')")"
expect_case 1 'expected 4.0005' "$(sum "$(array '[2, 4.00051]')")"
expect_case 1 'expected nan, got 2' "$(sum "$(array '["NaN", 4]')")"
expect_case 1 'expected inf, got 2' "$(sum "$(array '["Inf", 4]')")"
expect_case 1 'expected float64\[2\], got float32\[2\]' "$(sum "$(array '[2, 4]' float64)")"
expect_case 1 'shape query.*expected float32\[1,2\]' "$(sum "$(array '[2, 4]' float32 '[1, 2]')")"
expect_case 1 'expected 0 outputs, got 1' "$(sum '')"
expect_case 1 'expected 9007199254740993, got 9007199254740992' \
    "$(sum "$(array 9007199254740993 int64)" "$(array 4503599627370496 int64)")"
expect_case 1 'and 6 more' "$(sum "$(array 0 int8 '[10]')" "$(array 1 int8 '[10]')")"
expect_case 0 '1 passed' "$(sum '{"dtype": "float32", "shape": [2], "data": "AAAAQAAAgEA="}')"
expect_case 1 'expected utf8' "$(sum '{"dtype": "utf8", "shape": [1], "data": ["a"]}')"
expect_case 1 'matches /anything/, got none' "${right/\"in\"/\"error\": \"anything\", \"in\"}"
expect_case 1 'matches /other words/, got: add' '{"op": "add", "error": "other words"}'

# Choosing cases
expect 1 '1 passed, 1 failed$' nd4c-optest --filter '^ad+$' mixed.jsonl
expect 1 '1 left out.*1 passed, 1 failed$' nd4c-optest --existing mixed.jsonl
expect 0 '1 passed, 0 failed$' nd4c-optest --line 1 --variations mixed.jsonl
expect 1 '1 passed, 1 failed$' nd4c-optest --shard 1/2 mixed.jsonl
expect 1 '0 passed, 1 failed$' nd4c-optest --shard 2/2 mixed.jsonl
expect 1 'FAIL add: 1 of 2, first mixed.jsonl:3' nd4c-optest --summary mixed.jsonl
expect 0 'elementwise.jsonl:1: add.* 0 failed$' nd4c-optest --verbose --filter '^add$'
expect 2 'no case ran' nd4c-optest --filter nothing mixed.jsonl

# Checks that are derived from cases
seed() {
    echo "{\"seeds\": $1, \"in\": $2}" >seed.jsonl
}
seed '["tanh_bp", "cube_bp", "add"]' '[[2, 3], [2, 3]]'
expect 0 '2 passed, 0 failed$' nd4c-optest --gradients seed.jsonl
expect 0 '3 passed, 0 failed$' nd4c-optest --narrow seed.jsonl
expect 0 '3 passed, 0 failed$' nd4c-optest --damaged --per-op 1 seed.jsonl seed.jsonl
expect 0 ' 0 failed$' nd4c-optest --damaged --per-op 1 --filter '^gather$' --record calls.jsonl
expect 0 '[0-9]{3} passed, 0 failed$' nd4c-optest calls.jsonl
expect 2 'cannot write' nd4c-optest --damaged --record absent/calls.jsonl seed.jsonl
expect 1 'FAIL relu_bp: no case could check it' nd4c-optest --gradients --every-op seed.jsonl
expect 1 'FAIL [a-z_]+ \(reduce3 0\): no case' nd4c-optest --damaged --every-op seed.jsonl
expect 2 'no case ran' nd4c-optest seed.jsonl
expect 2 'only one of' nd4c-optest --narrow --damaged
expect 2 'goes with' nd4c-optest --every-op
seed '["add"]' '[[2], [3]]'
expect 1 'the seed is refused: add' nd4c-optest --damaged seed.jsonl
seed '"add"' '[]'
expect 2 '"seeds" is not a list' nd4c-optest --damaged seed.jsonl

# Known differences
known() {
    echo "{\"file\": \"mixed.jsonl\", \"line\": 3, \"op\": \"$1\", \"proof\": \"2 + 2 = 4\"$2}" >known
}
with_known=(nd4c-optest --known known --line 3 mixed.jsonl.gz)
known add ", \"replace\": {\"out\": [$(array '[2, 4]')]}"
expect 0 '1 checked against known differences.*1 passed' "${with_known[@]}"
known add ", \"replace\": {\"out\": [$(array '[2, 6]')]}"
expect 1 'expected 6, got 4' "${with_known[@]}"
known add ', "derive": "float64"'
expect 0 '1 passed' "${with_known[@]}"
known subtract ', "derive": "float64"'
expect 2 'mixed.jsonl.gz:3: .*another op' "${with_known[@]}"
known add ''
expect 2 'known:1: .*"replace" or "derive"' "${with_known[@]}"

# Damaged files
head -c 60 mixed.jsonl.gz >short.jsonl.gz
expect 2 'short.jsonl.gz:1: cannot read .*unexpected end' nd4c-optest short.jsonl.gz
expect 2 'cannot open absent.jsonl' nd4c-optest absent.jsonl
expect 2 'cannot read' nd4c-optest .
expect_case 2 'one.jsonl:2: bad JSON.*1 passed' "$right"$'\n{"op": '
expect_case 2 'no case ran' ''
expect_case 2 'one.jsonl:1: .*op' '{}'
expect_case 2 'needs the op.s "num"' '{"op": "abs", "kind": "transform_same"}'
expect_case 2 'entry 1 of "i"' '{"op": "add", "i": [1, 2.5]}'
expect_case 2 '"error" is not a regular expression' '{"op": "add", "error": "("}'
expect_case 2 '"error" has over' '{"op": "add", "error": "a++++++++++++++++++++++++++++++++++++++++"}'
expect_case 2 'not base64' "$(sum '{"dtype": "int8", "shape": [2], "data": "!!"}')"
expect_case 2 'has 1 bytes, but int8\[2\]' "$(sum '{"dtype": "int8", "shape": [2], "data": "AA=="}')"
expect_case 2 'has 1 entries for float32\[2\]' "$(sum "$(array '[2]')")"
expect_case 2 'value at \[1\] is not of type int8' "$(sum "$(array '[1, 300]' int8)")"
expect_case 2 '"dtype"' "$(sum "$(array 0 complex64)")"
expect_case 2 'size 0 of "shape"' "$(sum "$(array 0 int8 '[-1]')")"
expect_case 2 'size 1 of "shape"' "$(sum "$(array 0 int8 '[4294967296, 4294967296]')")"
expect_case 2 '"alias"' "$(sum "$(array '0, "alias": 2')")"

# Command lines
expect 0 'Example:' nd4c-optest --help
expect 2 'Try' nd4c-optest --no-such-option
expect 2 '--filter takes a regular expression' nd4c-optest --filter '('
expect 2 '--shard takes I/N' nd4c-optest --shard 3/2
expect 2 'abacus' nd4c-optest --device abacus

# nd4c
expect 0 '^nd4c [0-9]+\.[0-9]+\.[0-9]+$' nd4c --version
expect 0 'ops .*devices .*Examples:' nd4c --help
expect 0 '^Usage: nd4c ops' nd4c ops --help
expect 2 '^Usage: nd4c' nd4c
expect 2 'no command "fly"' nd4c fly
expect 0 'apply_sgd .*matmul ' nd4c ops
expect 0 '^apply_sgd: .*synonyms: ApplyGradientDescent.*inputs: ' nd4c ops ApplyGradientDescent
expect 0 '^\{.*"hash": -2218063952865660720,.*\}$' nd4c ops apply_sgd --json
expect 0 '^\[.*"name": "matmul".*\]$' nd4c ops --json
expect 0 '^# Ops.*## matmul' nd4c ops --markdown
expect 1 'no_such_op' nd4c ops no_such_op
expect 2 'unexpected "--markdown"' nd4c ops --json --markdown
expect 0 '^\* cpu' nd4c devices
expect 0 'Threads: [0-9]+.Chosen device: cpu.*cpu +CPU, baseline, .*passed.*oneDNN +3\.[0-9.]+ +/.*OpenBLAS +0\.3' \
    env ND4C_ISA=baseline nd4c doctor
nd4c doctor --json >doctor.json
expect 0 '^$' with_numpy 'import json; assert json.load(open("doctor.json"))["devices"][0]["passed"]'
expect 1 "Chosen device: none.*the device is 'abacus'" env ND4C_DEVICE=abacus nd4c doctor
expect 2 'unexpected "--cure"' nd4c doctor --json --cure

# The build script's refusals
script=$root/buildnativeoperations.sh
expect 2 "unknown argument '--fly'.Usage:" "$script" --fly
expect 2 "-c takes cpu or cuda, not 'tpu'" "$script" -c tpu
expect 2 "-cc takes compute capabilities .* not 'six'" "$script" -cc '61 six'
expect 2 '-h takes a value' "$script" -h
expect 2 "-p takes .* not 'zip'" "$script" --packaging none -p zip

report_total
