# shellcheck shell=bash disable=SC2034
# The command line of `./dev test` and of the GPU bundle's `./run test`.

# Sets $jobs, $verbose, and the arrays $filters and $jvm_options.
parse_test_options() {
  jobs=$(getconf _NPROCESSORS_ONLN) verbose='' filters=() jvm_options=()
  ! command -v nproc >/dev/null || jobs=$(nproc)
  local option
  for option; do
    case $option in
      --jobs=[1-9]*) jobs=${option#*=} ;;
      --timeout=[1-9]*) jvm_options+=("-Djunit.jupiter.execution.timeout.default=${option#*=}") ;;
      --verbose) verbose=1 ;;
      -D* | -X*) jvm_options+=("$option") ;;
      -*)
        cat >&2 <<'USAGE'
test [option...] [filter...]
  Text                 the classes whose package.Class contains the text
  Text#start           of those, the methods whose names start so
  --jobs=N             JVMs at once (default: the cores)
  --timeout=S          seconds that a test without @Timeout may take (default: 120)
  --verbose            show what the tests print
  -Dname=value, -X...  options for the tests' JVMs
USAGE
        exit 2 ;;
      *) filters+=("$option") ;;
    esac
  done
}
