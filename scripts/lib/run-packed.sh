#!/bin/sh
# Runs the packed benchmarks, or the cases whose names contain an argument.
# Results go to the folder RESIDENT_RESULTS, by default results/ beside this file.
here=$(dirname "$0")
export RESIDENT_COMMIT=@COMMIT@ RESIDENT_RESULTS="${RESIDENT_RESULTS:-$here/results}"

status=0
for program in "$here"/programs/*; do
    "$program" "$@" || status=1
done
exit $status
