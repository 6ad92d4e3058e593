from damqc_desktop.cli import main

raise SystemExit(main())
