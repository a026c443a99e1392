"""`python -m salengine`, which is also how torchrun starts it."""

from .cli import main

raise SystemExit(main())
