import sys

from caseway_desktop.app import main

if __name__ == "__main__":
    sys.exit(main())
