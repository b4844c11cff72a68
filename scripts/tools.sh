# shellcheck shell=bash
# Finds or installs what ./dev and .ci/run need. All goes into one folder of the user's own.

export FERROGPU_TOOLS=${FERROGPU_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/ferrogpu-dev}

have() { command -v "$1" >/dev/null; }
say() { echo "dev: $*" >&2; }
die() { say "$@"; exit 1; }

# once NAME WHAT COMMAND...: runs COMMAND to fill $FERROGPU_TOOLS/NAME, unless it already holds WHAT.
once() {
  local folder=$FERROGPU_TOOLS/$1 what=$2
  shift 2
  [[ -f $folder/.installed && $(<"$folder/.installed") == "$what" ]] && return
  say "installing $what into $folder"
  rm -rf "$folder"
  mkdir -p "$FERROGPU_TOOLS" && "$@" >&2 && echo "$what" >"$folder/.installed"
}

# conda_env NAME PACKAGE...
conda_env() {
  once "$1" "${*:2}" micromamba create -q -y -p "$FERROGPU_TOOLS/$1" -c conda-forge "${@:2}"
}

# pip_env NAME PACKAGE...
pip_env() { once "$1" "${*:2}" make_venv "$FERROGPU_TOOLS/$1" "${@:2}"; }
make_venv() { python3 -m venv "$1" && "$1/bin/pip" install -q "${@:2}"; }

# apt_install PACKAGE...: for root, or a user whom sudo asks for no password.
apt_install() {
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo -n)
  say "installing ${missing[*]}"
  "${sudo[@]}" apt-get -qq update &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Sets $java and $gradle.
# shellcheck disable=SC2034
need_build_tools() {
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  have "${java}c" || die "a JDK, 17 or later, is needed: sudo apt-get install default-jdk"
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  have cargo || die "Rust is needed: curl --proto '=https' -sSf https://sh.rustup.rs | sh"
  have cc || die "Rust needs a C compiler to link: sudo apt-get install gcc"
  # Distributions still ship Gradle 4, which can't read this build.
  if have gradle && [[ $(gradle --version) =~ Gradle\ (9|[1-9][0-9])\. ]]; then
    gradle=gradle
  elif have micromamba && conda_env gradle-9 --no-deps gradle=9; then
    gradle=$FERROGPU_TOOLS/gradle-9/bin/gradle
  else
    say "using the Gradle wrapper, which downloads Gradle on first use"
    gradle=$(dirname "${BASH_SOURCE[0]}")/../gradlew
  fi
}

# use_conda_pocl VERSION, which is empty for the newest.
use_conda_pocl() {
  local name=pocl$1
  conda_env "$name" "pocl-cpu${1:+=$1}" ocl-icd || return
  export OPENCL_DYLIB_PATH=$FERROGPU_TOOLS/$name/lib/libOpenCL.so.1
  export OCL_ICD_VENDORS=$FERROGPU_TOOLS/$name/etc/OpenCL/vendors
}

# Where there is no GPU and no OpenCL driver, PoCL makes the CPU a device. Fails if it can't be had.
need_device() {
  [[ $OSTYPE != linux* || -n ${OCL_ICD_VENDORS-}${OPENCL_DYLIB_PATH-} ]] && return
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && return
  [[ -e /dev/nvidiactl || -e /dev/dxg ]] && return
  if have micromamba && use_conda_pocl ''; then
    say "no GPU found, so PoCL runs the kernels on the CPU. Your own programs can use it after:"
    echo "  export OPENCL_DYLIB_PATH=$OPENCL_DYLIB_PATH OCL_ICD_VENDORS=$OCL_ICD_VENDORS" >&2
  elif ! { ((EUID == 0)) && have apt-get && apt_install pocl-opencl-icd; }; then
    say "no GPU and no OpenCL driver found. For a CPU device: sudo apt-get install pocl-opencl-icd"
    return 1
  fi
}

# What -Pportable needs. Fails if it can't be had.
need_cross_tools() {
  have rustup && rustup -q target add {x86_64,aarch64}-unknown-linux-gnu x86_64-pc-windows-gnu && need_zig
}

need_zig() {
  have cargo-zigbuild && return
  pip_env zig cargo-zigbuild==0.24.0 ziglang==0.15.2 || return
  PATH=$PATH:$FERROGPU_TOOLS/zig/bin
  export CARGO_ZIGBUILD_PYTHON_PATH=$FERROGPU_TOOLS/zig/bin/python
}

# A C compiler for any of the published platforms.
zig_cc() { need_zig && "${CARGO_ZIGBUILD_PYTHON_PATH:-python3}" -m ziglang cc "$@"; }
