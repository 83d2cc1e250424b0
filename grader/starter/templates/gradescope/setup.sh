#!/usr/bin/env bash
# Gradescope runs this once, as it builds the image. All that is slow happens here.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

# The image's Python is too old, so uv finds or fetches another.
if ! command -v uv; then
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target tools 'uv>=0.9,<1'
    PATH=$PWD/tools/bin:$PATH
fi
export UV_PYTHON_INSTALL_DIR=$PWD/python
uv venv --python '>=3.11,<3.14' venv
uv pip install --python venv --compile-bytecode ./*.whl

# This builds the sandbox, and stops here unless the solution passes every check in it.
venv/bin/python grade reference.py --json reference.json
venv/bin/python -c '
import json, sys
[copy] = json.load(open("reference.json"))["submissions"]
checked = {question["status"] for question in copy["questions"] if not question["by_hand"]}
sys.exit(checked != {"passed"})'
