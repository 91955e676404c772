# shellcheck shell=bash
# Cross-compiles for the release platforms, under blasbuild/cross. Source it after setup.sh.

# shellcheck disable=SC2034
platforms=(linux-x86_64 linux-arm64 windows-x86_64)
cross=$PWD/blasbuild/cross

# tools_of PLATFORM: what the paths of its compiler and binutils start with.
tools_of() {
    case $1 in
    linux-x86_64) echo "$cross/$1/toolchain/bin/x86_64-conda-linux-gnu" ;;
    linux-arm64) echo "$cross/$1/toolchain/bin/aarch64-conda-linux-gnu" ;;
    windows-x86_64) echo /usr/bin/x86_64-w64-mingw32 ;;
    esac
}

# compiler_of PLATFORM [gcc|g++]
compiler_of() {
    local threads=
    [[ $1 == linux-* ]] || threads=-posix
    echo "$(tools_of "$1")-${2:-gcc}$threads"
}

# For Linux it is conda-forge's gcc, whose old glibc lets the result load on old systems.
fetch_toolchain() {
    local folder=$cross/$1/toolchain target=linux-64
    if [[ $1 == windows-* ]]; then
        require x86_64-w64-mingw32-gcc-posix:gcc-mingw-w64-x86-64-posix \
            x86_64-w64-mingw32-g++-posix:g++-mingw-w64-x86-64-posix
        return
    fi
    [[ $1 == linux-x86_64 ]] || target=linux-aarch64
    fetch_conda "$folder" "gxx_impl_$target=14" "sysroot_$target=2.17"
    # Its settings would write the toolchain's own path into every binary.
    find "$folder/lib/gcc" -name specs -exec sed -i 's/%{!static:-rpath [^}]*}//' {} +
}

# Unpacks Debian's sources of the static libraries. The system's own package lists stay as they are.
fetch_library_sources() {
    [[ ! -d $cross/sources ]] || return 0
    require dpkg-source:dpkg-dev
    echo "Fetching the sources of the static libraries"
    local apt=$cross/apt list name
    rm -rf "$apt"
    mkdir -p "$apt"/{lists/partial,parts,packed,unpacked}
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
        [[ ! -f $list ]] || sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' $list >"$apt/parts/${list##*/}"
    done
    local options=(-qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$apt/parts"
        -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" -o APT::Sandbox::User="$(id -un)")
    local names=(protobuf-c zlib minizip jansson nettle tre)
    apt-get "${options[@]}" update
    (cd "$apt/packed" && apt-get "${options[@]}" source --download-only "${names[@]}" >/dev/null)
    for name in "${names[@]}"; do
        # apt has checked the files against the archive's signature.
        dpkg-source -q --no-check --no-copy --extract "$apt/packed/$name"_*.dsc "$apt/unpacked/$name"
    done
    mv "$apt/unpacked" "$cross/sources"
    rm -rf "$apt"
}

# Unpacks Debian's Java 17 for Arm, with the libraries that it needs, as a root for qemu.
fetch_arm_root() {
    local root=$cross/arm-root apt=$cross/apt package
    [[ ! -d $root ]] || return 0
    echo "Fetching Java for Arm"
    rm -rf "$apt"
    mkdir -p "$apt"/{lists/partial,packed,unpacked}
    local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::Status=/dev/null -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt"
        -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update
    (cd "$apt/packed" &&
        apt-get "${options[@]}" download openjdk-17-jre-headless libc6 libgcc-s1 libstdc++6 zlib1g)
    for package in "$apt"/packed/*.deb; do
        dpkg-deb --extract "$package" "$apt/unpacked"
    done
    mv "$apt/unpacked" "$root"
    rm -rf "$apt"
}

# cross_build PLATFORM [TARGET...]: builds in blasbuild/cross/PLATFORM, after the host's own build.
cross_build() {
    local folder=$cross/$1 system=${1%-*} processor=${1#*-}
    local prefix=$folder/libraries/installed
    local target=(-G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME="${system^}"
        -DCMAKE_SYSTEM_PROCESSOR="${processor/arm64/aarch64}"
        -DCMAKE_C_COMPILER="$(compiler_of "$1")")
    fetch_toolchain "$1"
    fetch_library_sources
    cmake -S cmake/libraries -B "$folder/libraries" "${target[@]}" -DSOURCES="$cross/sources" \
        -DCMAKE_INSTALL_PREFIX="$prefix" >/dev/null
    cmake --build "$folder/libraries"
    cmake --install "$folder/libraries" >/dev/null
    cmake -S . -B "$folder" "${target[@]}" -DCMAKE_CXX_COMPILER="$(compiler_of "$1" g++)" \
        -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
        -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_STANDARD_INCLUDE_DIRECTORIES="$prefix/include" \
        -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DND4C_WERROR="${ND4C_WERROR:-OFF}" \
        -DND4C_ONEDNN_INCLUDE="$PWD/blasbuild/onednn/native/include" >/dev/null
    cmake --build "$folder" ${2:+--target "${@:2}"}
}
