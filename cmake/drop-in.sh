#!/bin/sh
# Runs the tool that this file is named after. It stands for a link, which a wheel cannot hold.
script=$(readlink -f -- "$0")
exec "${script%/*}/../native/hedgerow" "${script##*/}" "$@"
