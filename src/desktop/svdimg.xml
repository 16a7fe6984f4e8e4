<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="image/x-svdz">
    <comment>svdimg picture</comment>
    <magic priority="50">
      <match type="string" offset="0" value="\x89SVZ"/>
    </magic>
    <glob pattern="*.svdz"/>
  </mime-type>
</mime-info>
