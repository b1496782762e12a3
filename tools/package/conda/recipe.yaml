# For rattler-build. `make conda` runs it, with the compilers that variants.yaml names.
package:
  name: ringmpi
  version: ${{ env.get("RINGMPI_VERSION") }}

source:
  path: ../../..

build:
  number: 0
  script:
    # conda has its own meanings for BUILD and PYTHON.
    - make -j"$CPU_COUNT" install BUILD=build-conda PYTHON=python3 USERS_FC=gfortran PREFIX="$PREFIX"
    - rm "$PREFIX/lib/ringmpi/manifest"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - make
    - python
  host:
    - liburing
  # The library needs only libc, and loads liburing if it is there.
  ignore_run_exports:
    by_name: [libgcc, libgcc-ng, libgfortran, libgfortran5, libgfortran-ng, liburing]
  # These have files of the same names.
  run_constraints:
    - impi_rt <0.0a0
    - mpich <0.0a0
    - mvapich <0.0a0
    - openmpi <0.0a0

tests:
  - script:
      - test "$(mpiexec -n 2 printenv RINGMPI_RANK | sort | xargs)" = "0 1"

about:
  summary: MPI 5.0 for one Linux machine
  license: MIT
  license_file: LICENSE
