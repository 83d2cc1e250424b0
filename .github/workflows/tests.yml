name: Tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: windows-latest, python: "3.13" }
          - { os: macos-latest, python: "3.12" }
          - { os: macos-15-intel, python: "3.14" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      UV_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # 3.10 is the pupils' oldest Python. The last one listed is the default.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.10
            ${{ matrix.python }}
      - run: pip install "uv>=0.9,<1"
      - run: uv sync
      - name: Get actionlint
        if: runner.os == 'Linux'
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - name: Cache the wasm component
        uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/grader
          key: wasm-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('uv.lock', 'grader/sandbox/wasm/*.*', 'grader/**/*.py') }}
      - run: uv run pytest -n auto
        env:
          GRADER_CACHE: ${{ runner.temp }}/grader
