"""python -m isoword"""

from isoword.cli import main

raise SystemExit(main())
