import sys

from caseway.cli import main

sys.exit(main())
