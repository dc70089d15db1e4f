# shellcheck shell=sh
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  [ "$1" -eq 0 ] || systemctl try-restart perfboard-server.service perfboard-agent.service || true
fi
if [ "$1" -eq 0 ] && [ -d /var/lib/perfboard ]; then
  cat <<'END'
@KEPT_DATA_NOTICE@
END
fi
