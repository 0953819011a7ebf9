#!/bin/sh
# Start the browser that --web3sentinel-browser names, without what only its own window uses: the address
# bar's two web pages and a spare renderer, which are started anew for each context and double its cost.
# Chromium reads only the last --disable-features, so one more flag would drop Playwright's long list.
unused=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess

for argument do
  shift
  case $argument in
    --web3sentinel-browser=*) browser=${argument#*=} ;;
    --disable-features=*) set -- "$@" "$argument,$unused" ;;
    *) set -- "$@" "$argument" ;;
  esac
done
exec "$browser" "$@"
