# shellcheck shell=bash
# Fetches what the build, the tests and the examples need. Source it from the repository's root.

# is_present PROBE: whether the command, or a file that matches the absolute pattern, exists.
is_present() {
    if [[ $1 == /* ]]; then
        compgen -G "$1" >/dev/null
    else
        command -v "$1" >/dev/null
    fi
}

# require PROBE:PACKAGE...: installs each Debian package whose probe is absent. Where it cannot, it
# names them and fails.
require() {
    local pair missing=() as_root=()
    for pair in "$@"; do
        is_present "${pair%:*}" || missing+=("${pair##*:}")
    done
    ((${#missing[@]} > 0)) || return 0
    if ! is_present apt-get; then
        echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null && return
    echo "Run this, then try again: sudo apt-get install ${missing[*]}" >&2
    return 1
}

# fetch_conda FOLDER PACKAGE...: makes an environment of conda-forge's packages, if there is none.
fetch_conda() {
    [[ ! -f $1/fetched ]] || return 0
    if ! is_present micromamba; then
        echo "Install micromamba, which fetches these from conda-forge: ${*:2}" >&2
        return 1
    fi
    echo "Fetching ${*:2}"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    touch "$1/fetched"
}

# is_stale FILE INPUT...: whether FILE is absent, or older than anything in the inputs.
is_stale() {
    [[ ! -e $1 || -n $(find "${@:2}" -newer "$1" -print -quit) ]]
}

# This machine, as JavaCPP names it.
host_platform() {
    local processor
    processor=$(uname -m)
    echo "linux-${processor/aarch64/arm64}"
}

# Without noreset, Debian's Maven prints terminal codes even into a log.
maven() {
    MAVEN_OPTS="-Djansi.noreset=true ${MAVEN_OPTS-}" mvn --batch-mode --no-transfer-progress "$@"
}

# copy_jars POM FOLDER [OPTION...]: copies the jars that a Maven project needs at run time.
copy_jars() {
    maven --quiet --file "$1" -DincludeScope=runtime -DoutputDirectory="$PWD/$2" "${@:3}" \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
}

# fetch_jars POM FOLDER [OPTION...]: makes FOLDER hold those jars and no others.
fetch_jars() {
    is_stale "$2" "$1" || return 0
    echo "Fetching the jars that $1 lists"
    rm -rf "$2" "$2.partial"
    copy_jars "$1" "$2.partial" "${@:3}"
    mv "$2.partial" "$2"
}

# Compiles the examples and the benchmarks into blasbuild/classes. They see DL4J and no backend.
compile_java_programs() {
    fetch_jars examples/pom.xml blasbuild/dl4j
    is_stale blasbuild/classes examples/src bench/src || return 0
    rm -rf blasbuild/classes
    javac --release 11 -proc:none -d blasbuild/classes -classpath 'blasbuild/dl4j/*' \
        examples/src/main/java/examples/*.java bench/src/main/java/bench/*.java
}
