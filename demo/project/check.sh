#!/bin/sh
timeout=$(sed -n 's/^timeout = //p' settings.ini)
if [ "$timeout" != 30 ]; then
  echo "FAIL: timeout in settings.ini is $timeout, and the database needs 30"
  exit 1
fi
echo PASS
