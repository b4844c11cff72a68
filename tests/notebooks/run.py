"""Runs a notebook on the Kotlin kernel, and writes it back with its outputs.

usage: run.py NOTEBOOK JAVA [JVM OPTION...]

A cell that fails doesn't end the run. A cell that prints "interrupt me" is interrupted.
"""

import asyncio
import json
import sys
from pathlib import Path

import nbformat
import run_kotlin_kernel
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient import NotebookClient


class Client(NotebookClient):
    def process_message(self, msg, cell, cell_index):
        if "interrupt me" in msg["content"].get("text", ""):
            asyncio.get_running_loop().call_later(1, lambda: asyncio.ensure_future(self.km.interrupt_kernel()))
        return super().process_message(msg, cell, cell_index)


def kernel_manager(java):
    """Starts the kernel's jar as its own launcher does, but without the debugger's port."""
    home = Path(run_kotlin_kernel.__path__[0])
    config = json.loads((home / "config/jar_args.json").read_text())
    class_path = ":".join(str(home / "jars" / jar) for jar in config["classPath"])
    jar = str(home / "jars" / config["mainJar"])
    argv = [*java, "-jar", jar, f"-classpath={class_path}", "{connection_file}", f"-home={home}"]

    class Manager(AsyncKernelManager):
        kernel_spec = KernelSpec(argv=argv, language="kotlin", interrupt_mode="message")

    return Manager(kernel_name="kotlin")


def main(path, *java):
    notebook = nbformat.read(path, as_version=4)
    client = Client(notebook, km=kernel_manager(java), allow_errors=True, startup_timeout=300, timeout=300)
    client.shutdown_kernel = "immediate"
    try:
        client.execute(cleanup_kc=True)
    finally:
        nbformat.write(notebook, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
