#!/usr/bin/env bash
# Checks that long runs in a JVM keep their memory flat, and prints what they took.
# Usage: tests/memory/endurance.sh BUILD, which holds the jars, the mocks and dl4j/.
build=$(realpath "$1")
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

class_path=".:$build/jvm/*:$build/dl4j/*"
javac -proc:none -d . -classpath "$class_path" "$root/tests/memory/Endurance.java"

# endure JAVA_OPTION... Endurance JOB COUNT
endure() {
    timeout 600 java --class-path "$class_path" "$@" 2>&1 | tee last
}

# A heap that is whole from the start, and no optimising compiler, leave only the backend to grow.
steady=(-Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1)
for job in 'steps 100000' 'shapes 20000' 'threads 10000'; do
    expect 0 'flat on cpu$' endure "${steady[@]}" Endurance "${job% *}" "${job#* }"
    echo "$job: $(grep ' MB' last | paste --serial --delimiters=' ')"
done

expect 0 'System.gc.*round 2.round 3.round 4$' endure -Xlog:gc "${steady[@]}" Endurance swings 5
LD_PRELOAD=$build/lib/libmock-small-machine.so \
    expect 0 'dropped$' endure "${steady[@]}" Endurance garbage 60
expect 0 'leaving$' endure -Xcheck:jni "${steady[@]}" Endurance exit 4
# How far the JVM lets a heap without a limit grow depends on the machine.
expect 0 'to [1-4][0-9][0-9] MB$' endure -Xmx320m Endurance arrays 1000000
for job in arrays results; do
    expect 0 ' MB$' endure Endurance "$job" 1000000
    echo "A million $job of 64 bytes: $(tail -n 1 last)"
done

report_total
