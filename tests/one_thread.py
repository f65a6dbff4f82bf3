"""Give NumPy one thread in the tests, as the command line does. It must load before NumPy."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
