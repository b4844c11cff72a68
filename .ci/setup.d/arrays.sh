# shellcheck shell=bash
# NumPy and SciPy, which the arrays are compared with.
pip_env numpy 'numpy>=2.1,<3' 'scipy>=1.14,<2'
export FERROGPU_TEST_NUMPY_PYTHON=$FERROGPU_TOOLS/numpy/bin/python
