#!/usr/bin/env bash
# Publishes as a user would, and uses the result from outside. The arguments go to Gradle.
# Needs what .ci/setup.d/packaging.sh installs.
set -eo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/tools.sh
. "$root/scripts/tools.sh"
need_build_tools

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A repository of its own keeps Maven's plugins between runs and leaves the user's alone.
repository=$FERROGPU_TOOLS/maven
rm -rf "$repository/dev/ferrogpu"

"$root/dev" publish -Dmaven.repo.local="$repository" dist coreTestLibraries "$@"
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
published() { echo "$repository/dev/ferrogpu/$1/$version/$1-$version$2"; }

for artifact in ferrogpu{,-jcuda,-junit,-kotlin,-jupyter,-spark}; do
  ls "$(published "$artifact" -sources.jar)" "$(published "$artifact" -javadoc.jar)" >/dev/null
  cmp "$(published "$artifact" .jar)" "$root/build/dist/$artifact.jar"
  grep -q "<artifactId>$artifact</artifactId>" "$(published ferrogpu-bom .pom)" || die "the BOM lacks $artifact"
  for element in name description url license developer scm; do
    grep -q "<$element>" "$(published "$artifact" .pom)" || die "the POM of $artifact lacks <$element>"
  done
  jar --describe-module --file "$(published "$artifact" .jar)" >"$work/module"
  grep -Eq '^(dev\.ferrogpu[a-z.]*)(@| )' "$work/module" || die "$artifact has no module name"
done
! grep -Eq '<dependency>|<classifier>' "$(published ferrogpu .pom)" || die 'the core POM must stand alone'
echo 'ok: six artifacts and the BOM are complete'

for cpu in x86_64 aarch64; do
  unzip -p "$(published ferrogpu .jar)" "META-INF/ferrogpu/linux-$cpu/libferrogpu.so" >"$work/library"
  newest=$(readelf --version-info "$work/library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
  [[ $(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1) == GLIBC_2.17 ]] || die "$cpu needs $newest"
  # The linker leaves a function that glibc 2.17 lacks without a version.
  lacking=$(readelf -W --dyn-syms "$work/library" | awk '$5 == "GLOBAL" && $7 == "UND" && $8 !~ /@/ { print $8 }')
  [[ -z $lacking ]] || die "$cpu needs what glibc 2.17 lacks: $lacking"
  readelf --dynamic "$work/library" | grep NODELETE >/dev/null || die "the $cpu library could be unmapped"
  echo "ok: the $cpu library needs $newest"
done

cp -r "$root/tests/consumers" "$work"
mvn -B -q -f "$work/consumers/maven" -Dmaven.repo.local="$repository" -Dferrogpu.version="$version" test
grep -q 'Tests run: [1-9].*Skipped: 0' "$work"/consumers/maven/target/surefire-reports/*.txt
echo 'ok: a Maven project runs the main job under @GpuTest'
"$gradle" -q -p "$work/consumers/gradle" -Dmaven.repo.local="$repository" -PferrogpuVersion="$version" run test
echo 'ok: a Gradle project runs the main job on the module path, and under @GpuTest'

include=$(dirname "$(readlink -f "$(command -v javac)")")/../include
zig_cc -target aarch64-linux-gnu -shared -fPIC -O1 -fvisibility=hidden \
  -I"$include" -I"$include/linux" -o "$work/libcuda.so" "$root"/tests/doubles/cuda/*.c
javac -cp "$(published ferrogpu .jar)" -d "$work" "$root/tests/packaging/OnArm.java"
arm64=$FERROGPU_TOOLS/arm64
FERROGPU_CUDA_DRIVER=$work/libcuda.so qemu-aarch64 -L "$arm64" "$arm64/usr/lib/jvm/java-17-openjdk-arm64/bin/java" \
  -ea -Xint -XX:+UseSerialGC -cp "$(published ferrogpu .jar):$work" OnArm
echo 'ok: the aarch64 library copies, launches and reports errors under qemu, on the CUDA double'

"$root/tests/packaging/wine.sh" "$(published ferrogpu .jar)"
