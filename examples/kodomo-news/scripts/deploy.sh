#!/bin/sh
# Stands in for the upload that makes the site public.
set -eu
echo "would publish $(dirname "$0")/../data/news.db"
