#!/usr/bin/env bash
# Installs from $TARBALL and from a git clone, deletes the trees, and builds on what is left.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

top=$(cd "$(dirname "$0")/../.." && pwd)
read -ra cc <<<"$CC"
read -ra cxx <<<"$MPICXX"
read -ra fc <<<"${FC#no}"
fftw=()
[[ ! -x bench/dropin ]] || fftw=(-lfftw3_mpi -lfftw3)
unset MAKEFLAGS MAKELEVEL

step() {
    "$@" >"$scratch/output" 2>&1 || fail "$*"
}

# install_from TREE PREFIX OPTION...: builds outside the tree, and deletes both.
install_from() {
    mkdir "$scratch/build"
    cd "$scratch/build"
    step "$1/configure" --prefix="$2" CFLAGS=-O0 FCFLAGS=-O0 "${@:3}"
    step make -j"$(nproc)"
    step make install
    cd "$scratch"
    rm -rf "$1" "$scratch/build"
}

# Runs whichever programs the current folder has, and counts them.
run_programs() {
    local ran=0
    [[ ! -e in_c ]] || { expect 0 '^mode \(256, 5\) is 1$' on 2 ./in_c && ((++ran)); }
    [[ ! -e in_cxx ]] || { expect 0 '^mode 0 is 4096$' on 2 ./in_cxx && ((++ran)); }
    [[ ! -e in_fortran ]] || { expect 0 'correct$' on 2 ./in_fortran && ((++ran)); }
    if [[ -e on_fftw ]]; then
        expect 0 'correct$' on 2 env WEFFT_VERBOSE=1 ./on_fftw 96 transposed measure
        also '^wefft: c2c 96x96'
        ((++ran))
    fi
    [[ $ran == "$1" ]] || fail "$ran programs were built instead of $1"
}

# build_with PACKAGE COMMAND...
build_with() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs "${static[@]}" "$1")"
    step "${@:2}" "${flags[@]}" "${after[@]}"
}

through_pkg_config() (
    export PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib
    cd "$(mktemp -d -p "$scratch")"
    after=()
    build_with wefft "${cc[@]}" -o in_c ../client/minimal.c
    ((${#cxx[@]} == 0)) || build_with wefft "${cxx[@]}" -std=c++11 -o in_cxx ../client/client.cpp
    ((${#fc[@]} == 0)) || build_with wefft_fortran "${fc[@]}" -o in_fortran ../client/derivative.f90
    after=("${fftw[@]}" -lm)
    ((${#fftw[@]} == 0)) || build_with wefft_fftw "${cc[@]}" -o on_fftw ../client/dropin.c
    run_programs $((1 + (${#cxx[@]} > 0) + (${#fc[@]} > 0) + (${#fftw[@]} > 0)))
)

# cmake_project PREFIX PROGRAMS OPTION...: with the plain compilers, so the targets must bring MPI.
cmake_project() (
    cd "$(mktemp -d -p "$scratch")"
    step env -u CC -u FC cmake ../client -DCMAKE_PREFIX_PATH="$1" -DMPI_C_COMPILER="${cc[0]}" \
        -DMPI_CXX_COMPILER="${cxx[0]:-}" -DMPI_Fortran_COMPILER="${fc[0]:-}" "${@:3}"
    step cmake --build .
    run_programs "$2"
)

through_cmake() {
    if ! command -v cmake >/dev/null; then
        echo "skipped: CMake is missing"
        return
    fi
    cmake_project "$1" $((1 + (${#fftw[@]} > 0))) -DLANGUAGES=C \
        -DFFTW_LIBRARIES="$(IFS=';' && echo "${fftw[*]}")"
    ((${#cxx[@]} == 0)) || cmake_project "$1" 1 -DLANGUAGES=CXX
    cmake_project "$1" 1 -DLANGUAGES=C -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON
    ((${#fc[@]} == 0)) || cmake_project "$1" 1 -DLANGUAGES=Fortran -DCOMPONENTS=fortran
}

use() {
    expect 0 '^rank 1 on ' on 2 "$1/bin/wefft" info
    expect 0 '^\.TH WEFFT 1' cat "$1/share/man/man1/wefft.1"
    ! compgen -G "$1/lib/libwefft_fortran.so*" >"$scratch/output" ||
        fail "a shared Fortran library would give old programs the sizes of new structs"
    through_pkg_config "$1"
    through_cmake "$1"
}

cp -r "$top/tests/interfaces/client" "$scratch"
chmod -R u+w "$scratch/client"
cp "$top"/examples/{minimal.c,derivative.f90} "$top/bench/dropin.c" "$scratch/client"
tarball=$PWD/${TARBALL:?}
unpacked=$scratch/$(basename "$TARBALL" .tar.gz)
static=()

echo "From the tarball"
tar -xzf "$tarball" -C "$scratch"
install_from "$unpacked" "$scratch/first"
use "$scratch/first"

if [[ -e $top/.git ]]; then
    echo "From a clone of the last commit"
    step git clone --no-hardlinks "$top" "$scratch/clone"
    step autoreconf -i "$scratch/clone"
    install_from "$scratch/clone" "$scratch/second" --disable-static
    use "$scratch/second"
else
    echo "skipped: the sources are not a git repository"
fi

echo "With a Cray's compilers, and OpenCL in a folder of its own"
tar -xzf "$tarball" -C "$scratch"
mkdir -p "$scratch"/{cray,sdk/include,sdk/lib}
ln -s "$(echo '#include <CL/cl.h>' | "${cc[@]}" -E - 2>/dev/null | sed -n 's|^# 1 "\(.*\)/cl.h".*|\1|p' | sed 1q)" \
    "$scratch/sdk/include/CL"
ln -s "$("${cc[@]}" -print-file-name=libOpenCL.so)" "$scratch/sdk/lib"
printf '#!/bin/sh\nPATH=%q exec %s "$@"\n' "$PATH" "${cc[*]}" >"$scratch/cray/cc"
printf '#!/bin/sh\nPATH=%q exec %s "$@"\n' "$PATH" "${fc[*]:-false}" >"$scratch/cray/ftn"
chmod +x "$scratch"/cray/*
(
    unset FC MPICXX
    PATH=$scratch/cray:$PATH install_from "$unpacked" "$scratch/fourth" CC=cc --disable-fftw \
        --disable-static CPPFLAGS="-I $scratch/sdk/include" LDFLAGS="-L$scratch/sdk/lib"
)
((${#fc[@]} == 0)) || [[ -e $scratch/fourth/lib/wefft/wefft.mod ]] || fail "Fortran was dropped"
expect 0 "-I$scratch/sdk/include .*-L$scratch/sdk/lib " \
    env PKG_CONFIG_PATH="$scratch/fourth/lib/pkgconfig" pkg-config --cflags --libs wefft
if command -v cmake >/dev/null; then
    step env -u CC cmake -S client -B with_sdk -DLANGUAGES=C -DCMAKE_PREFIX_PATH="$scratch/fourth"
    expect 0 "^OpenCL_INCLUDE_DIR.*=$scratch/sdk/include" cat with_sdk/CMakeCache.txt
    also "^OpenCL_LIBRARY.*=$scratch/sdk/lib/"
fi

echo "Static, and without the optional parts"
tar -xzf "$tarball" -C "$scratch"
install_from "$unpacked" "$scratch/third" --disable-shared FC=no-such-compiler
! find "$scratch/third" | grep -E 'fftw|fortran|\.mod$' >"$scratch/output" ||
    fail "too much is installed"
fc=() fftw=() static=(--static)
use "$scratch/third"
if command -v cmake >/dev/null; then
    expect 1 'lacks "fftw"' env -u CC cmake -S client -B lacking -DLANGUAGES=C -DCOMPONENTS=fftw \
        -DCMAKE_PREFIX_PATH="$scratch/third"
fi
