#!/bin/bash
# get_corpus.sh NAME DEST: put one pinned corpus into the new folder DEST.
# Paths in NAME's labels are relative to DEST.
# The Debian corpora need Debian 12, and `apt-get update` once beforehand.
set -euo pipefail

[ $# -eq 2 ] || { echo "usage: $0 NAME DEST" >&2; exit 2; }
name=$1
dest=$(realpath -m "$2")
[ ! -e "$dest" ] || { echo "$dest already exists" >&2; exit 1; }
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp"
mkdir top

unpack() { tar xf "$1" -C top --strip-components 1 --no-same-owner; }

pypi() { # PACKAGE VERSION
  python3 -m pip download -qq --no-deps --no-binary "$1" "$1==$2"
  unpack ./*.tar.gz
}

npm_pack() { # PACKAGE VERSION
  unpack "$(npm pack --silent "$1@$2")"
}

deb() { # PACKAGE VERSION FOLDER_INSIDE
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1=$2"
  dpkg-deb -x ./*.deb deb
  cp -a "deb/$3/." top
}

deb_source() { # PACKAGE VERSION; keeps its own package lists, so the system's stay as they are
  mkdir -p parts lists/partial cache
  sed 's/^Types: .*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >parts/src.sources
  local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList=/dev/null
    -o Dir::Etc::SourceParts="$tmp/parts" -o Dir::State::Lists="$tmp/lists" -o Dir::Cache="$tmp/cache")
  "${apt[@]}" update
  "${apt[@]}" source --download-only "$1=$2" >/dev/null
  unpack ./*.orig.tar.*
}

keep() { # PATH...
  mkdir -p "$dest"
  (cd top && cp -a --parents "$@" "$dest")
}

case $name in
  python-httpx) pypi httpx 0.28.1; keep httpx tests pyproject.toml ;;
  python-werkzeug) pypi werkzeug 1.0.1; keep src/werkzeug tests setup.cfg ;;
  typescript-rxjs) npm_pack rxjs 7.8.2; keep src package.json tsconfig.json ;;
  go-gin)
    deb golang-github-gin-gonic-gin-dev 1.8.1-1 usr/share/gocode/src/github.com/gin-gonic/gin
    keep . ;;
  java-jsoup) deb_source jsoup 1.15.3-1; keep src/main/java src/test/java pom.xml ;;
  rust-toml_edit)
    deb librust-toml-edit-dev 0.14.4-2 usr/share/cargo/registry/toml_edit-0.14.4
    keep src Cargo.toml ;;
  c-lua) deb_source lua5.4 5.4.4-3+deb12u1; keep src ;;
  django) pypi django 5.2.7; keep . ;;
  *) echo "unknown corpus: $name" >&2; exit 2 ;;
esac
echo "$dest"
