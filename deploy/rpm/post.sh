# shellcheck shell=sh
# $1 counts the versions that are installed: 1 the first time, 2 during an upgrade.
if [ "$1" -eq 1 ]; then
  /usr/sbin/perfboard-setup || true
else
  /usr/sbin/perfboard-setup --prepare || true
fi
