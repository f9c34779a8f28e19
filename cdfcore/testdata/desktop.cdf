<CHANNEL>
  <ITEM HREF="http://quay.test/clock.gif">
    <TITLE>Tide clock</TITLE>
    <USAGE VALUE="DesktopComponent">
      <OPENAS VALUE="Image"/>
      <WIDTH VALUE="160"/>
      <HEIGHT VALUE="120"/>
      <CANRESIZEY VALUE="No"/>
    </USAGE>
  </ITEM>
</CHANNEL>
