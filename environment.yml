# The same packages as `python3 start.py` installs, for conda, mamba or micromamba:
#   conda env create -f environment.yml
#   conda activate agent-course
#   python start.py
name: agent-course
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint=requirements.txt
      - --editable=.
