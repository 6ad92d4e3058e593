name: Test and bundle

on: [push, workflow_dispatch]

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python scripts/bootstrap.py test
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - run: python scripts/bootstrap.py bundle
      - if: runner.os == 'Linux'
        run: sudo apt-get install --yes xvfb xdotool && sudo python3 scripts/smoke_bundle.py
      - if: runner.os != 'Linux'
        run: python scripts/smoke_bundle.py
      - if: runner.os == 'Windows'
        run: python scripts/smoke_installer.py
      # An archive, since an artifact keeps neither links nor the right to execute.
      - if: runner.os != 'Windows'
        run: tar -czf dist/DamQC-bundle.tar.gz -C dist DamQC
      - uses: actions/upload-artifact@v4
        with:
          name: DamQC-${{ runner.os }}
          path: dist/DamQC-*
