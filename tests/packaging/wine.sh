#!/usr/bin/env bash
# wine.sh CORE_JAR [CLASS...]: runs the demo and the core's behaviour tests on a Windows JVM, under Wine on PoCL.
# check.sh builds what this needs.
set -eo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/tools.sh
. "$root/scripts/tools.sh"
jar=$1
shift
(($#)) || set -- {Launch,Memory,Image,Stream}Test kernels.{PortableLanguage,KernelInput,Source}Test \
  transfer.LargeCopyTest safety.{Lifetime,Wait}Test

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Without the overrides, a new prefix offers to download Mono and Gecko.
export WINEPREFIX=$FERROGPU_TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY "${!FERROGPU_NVRTC@}" "${!FERROGPU_TEST_@}"
make_prefix() {
  wine wineboot --init && wineserver --wait || return
  local dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [[ -f $dll ]] || zig_cc -target x86_64-windows-gnu -shared -o "$dll" "$root/tests/packaging/bcryptprimitives.c" -ladvapi32
}
once wine "a prefix for $(wine --version 2>/dev/null)" make_prefix

cc -shared -fPIC -o signals.so "$root/tests/packaging/keep_wines_signals.c" -ldl
# The driver is given headers as C:/..., which on Linux is a relative path.
ln -s "$WINEPREFIX/drive_c" C:

# Wine shows the root folder as drive Z.
windows_java() {
  FERROGPU_CACHE_DIR=Z:$work/cache LD_PRELOAD=$work/signals.so \
    timeout -k 5 150 wine "$FERROGPU_TOOLS/jdk17-windows/Library/lib/jvm/bin/java.exe" "$@"
}

windows_java -jar "Z:$root/build/dist/ferrogpu-cli.jar" demo
echo 'ok: the demo runs on the Windows library under Wine'

libraries=Z:$root/build/core-test-libraries
status=0
# Wine calls this machine's driver on a small stack of its own, which the most deeply nested source overflows.
# It lacks clCompileProgram, without which PoCL's code can't be checked for recursion and large private arrays.
windows_java -ea -Dtestkit.run="Z:$work" -cp "Z:$jar;$libraries/classes;$libraries/*" \
  org.junit.platform.console.ConsoleLauncher execute --disable-banner --details=none \
  --exclude-methodname='.*#(sourceAtTheLimitsRuns|recursionAnd.*|aLargePrivateArray.*)' "${@/#/--select-class=dev.ferrogpu.}" || status=1
awk -v status=$status -f "$root/scripts/summary.awk" results
# A test skips itself where it finds no device.
grep -q '^passed .* opencl:0' results || die 'no test ran on PoCL under Wine'
echo "ok: the core's behaviour tests pass on the Windows library under Wine"
