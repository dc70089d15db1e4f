# shellcheck shell=sh
# $1 counts the versions that will be left: 0 unless this is an upgrade.
if [ "$1" -eq 0 ] && [ -d /run/systemd/system ]; then
  systemctl disable --quiet --now perfboard-agent.service perfboard-server.service || true
fi
