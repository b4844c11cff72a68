# shellcheck shell=bash
# The Kotlin kernel, and the client that runs the tutorial on it.
pip_env jupyter kotlin-jupyter-kernel==0.19.0.944 nbclient
# Java draws a plot's text with these, and a headless JDK may come without them.
apt_install libfreetype6 libharfbuzz0b fontconfig fonts-dejavu-core
export FERROGPU_TEST_JUPYTER_PYTHON=$FERROGPU_TOOLS/jupyter/bin/python
