# shellcheck shell=bash
# Sourced by every command: installs what is lacking, and configures and runs builds.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

venv=$(realpath -m "${OPWEAVE_VENV:-.venv}")
builds=$(realpath -m "${OPWEAVE_BUILDS:-build-dev}")
export PATH=$venv/bin:$PATH

# Without the first, ccache keeps nothing that uses a precompiled header. Without the second, it
# preprocesses each file once more, which adds a third to a first build.
export CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1

export best_isa=neon
[[ $(uname -m) != x86_64 ]] || best_isa=avx2
grep -q -w -E 'avx2|asimd' /proc/cpuinfo || best_isa=portable
! grep -q -w avx512vl /proc/cpuinfo || best_isa=avx512

say() { printf '\n==> %s\n' "$*" >&2; }

die() {
    echo "dev: $*" >&2
    exit 1
}

# alone NAME COMMAND...: waits for any other command of that name, since CI runs two at once.
alone() {
    mkdir -p "$builds"
    {
        flock 9
        "${@:2}" 9>&-
    } 9>"$builds/$1.lock"
}

# need_apt PACKAGE...: installs those Debian packages that are missing.
need_apt() {
    if ! command -v apt-get >/dev/null; then
        say "There is no apt-get here; going on as if these were installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    alone apt "${as_root[@]}" apt-get update -qq
    alone apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# need_python GROUP...: installs scripts/requirements/GROUP.txt into the Python environment.
need_python() { alone pip install_python_packages "$@"; }

install_python_packages() {
    if [[ ! -x $venv/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_apt python3 python3-venv
        say "Making a Python environment in $venv"
        python3 -m venv "$venv"
    fi
    local group
    for group; do
        local wanted=scripts/requirements/$group.txt installed=$venv/opweave-$group.txt
        cmp -s "$wanted" "$installed" && continue
        say "Installing with pip, into $venv: $(sed 's/[=<>#].*//' "$wanted" | uniq | xargs)"
        python -m pip install --quiet --disable-pip-version-check --no-compile \
            --requirement "$wanted"
        cp "$wanted" "$installed"
    done
}

need_build_tools() {
    need_apt gcc libc6-dev
    need_python build
}

# Through ccache, a build shares the objects that another has compiled with the same flags.
need_test_tools() {
    need_apt gcc g++ libc6-dev ccache binutils pkg-config libcriterion-dev
    need_python build test
}

# configure NAME [OPTION...]: sets up $builds/NAME, unless it is set up with those options.
configure() { alone "$1" set_up_if_changed "$@"; }

set_up_if_changed() {
    local folder=$builds/$1 options=("${@:2}")
    if [[ ! -f $folder/build.ninja || $(cat "$folder.options" 2>/dev/null) != "${options[*]}" ]]; then
        say "Configuring $folder"
        rm -rf "$folder"
        meson setup "$folder" "${options[@]}"
        echo "${options[*]}" >"$folder.options"
    fi
}

# build NAME [TARGET...]
build() {
    say "Building $builds/$1"
    alone "$1" ninja -C "$builds/$1" -j "$(nproc)" "${@:2}"
}

# The build that most tests use.
configure_native() {
    need_apt python3-dev
    need_python numpy
    configure native -Dtests=true -Dcriterion=enabled -Dwerror=true -Dcuda=disabled -Dshim=true \
        -Dpython=true -Dkit=enabled
}

# Builds the Python package, and puts it on PYTHONPATH with nothing installed.
need_python_package() {
    need_test_tools
    configure_native
    build native python-package
    export PYTHONPATH=$builds/native/python${PYTHONPATH:+:$PYTHONPATH}
}

# run_steps DEFAULTS [STEP...]: calls step_STEP for each that is named, or else for each default.
run_steps() {
    local step steps
    read -ra steps <<<"$1"
    (($# == 1)) || steps=("${@:2}")
    for step in "${steps[@]}"; do
        declare -F "step_$step" >/dev/null ||
            die "unknown step '$step'; the steps are: $(compgen -A function step_ | cut -c6- | xargs)"
    done
    for step in "${steps[@]}"; do
        local TIMEFORMAT=$'\n'"==> $step took %0R s, with %0U + %0S s of processor time"
        time {
            "step_$step"
        }
    done
}
