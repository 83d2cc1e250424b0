"""What one copy may hold, far above real use. docs/inputs.md states the same figures."""

MB = 1 << 20

NOTEBOOK_BYTES = 50 * MB  # With its images and outputs.
NOTEBOOK_ITEMS = 2_000_000  # JSON lists and objects, which weigh far more once parsed.
CODE_BYTES = 1 * MB  # A script, or the code cells of a notebook.
ZIP_BYTES = 200 * MB
ZIP_ENTRIES = 50_000  # A pupil may zip a whole virtual environment.
ZIP_DEPTH = 3
FOLDER_DEPTH = 20
COPY_ENTRIES = 5_000
COPY_BYTES = 500 * MB  # Zips and code files, once expanded.
COPY_CODE_FILES = 200
COPY_CODE_BYTES = 5 * MB
DATA_FILES = 100  # Those that come with one answer.
NAMED_DATA_BYTES = 10 * MB  # Those of them that its code names.
OTHER_DATA_BYTES = MB // 4
REPOSITORY_BYTES = 200 * MB
GIT_SECONDS = 120
