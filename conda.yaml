# Dependencies only: `mlflow run` caches this environment, and runs the checkout's own source in it.
name: sparksweep
channels: [conda-forge]
dependencies:
  - python=3.11
  - openjdk=17
  - pip
  - pip:
      - pyspark>=4.3,<5
      - mlflow>=3.19,<4
      - gitpython<3.3
      - hydra-core>=1.3,<1.4
      - numpy>=2
      - pandas>=2.2,<3
      - pyarrow>=18
      - scipy>=1.13
      - scikit-learn>=1.8
      - xgboost-cpu>=3.1; sys_platform != 'darwin'
      - xgboost>=3.1; sys_platform == 'darwin'
      - duckdb>=1.4
      - sqlglot>=28
      - clevercsv>=0.8
      - charset-normalizer>=3.4
      - pydantic>=2.10
      - cachetools>=5
      - threadpoolctl>=3.5
      - psutil>=6
      - platformdirs>=4
      - rich>=14
      - jinja2>=3.1
      - matplotlib>=3.9
