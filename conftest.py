"""Settings shared by the tests, the doctests and nbval."""

import os

from blindcent_lite.notebook import MODE_VARIABLE

# nbval's kernels inherit this, so progress bars stay out of the outputs that it compares.
os.environ[MODE_VARIABLE] = "test"
