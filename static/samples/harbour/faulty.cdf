<?XML VERSION="1.0"?>
<!-- Wrong on purpose. Point at an underline, or press "Fix all". -->
<CHANNEL HREF="index.html">
  <TITLE>Harbour & Tides</TITLE>
  <ABSTRACT>A channel with the faults that real files have.</ABSTRACT>
  <LOGO HREF="images/bar.gif" STYLE="IMAGE">
  <LOGO HREF="images/bar.gif" STYLE="IMAGE-WIDE"/>
  <ICON HREF="images/icon.gif"/>

  <!-- No fix can guess what was meant: try the schedule form. -->
  <SCHEDULE STARTDATE="2026.1.1" ENDDATE="2099-12-31">
    <INTERVALTIME HOUR=8/>
    <EARLIESTTIME HOUR="7"/>
    <LATESTTIME HOUR="3"/>
  </SCHEDULE>

  <ITEM HREF="tides.html" LASTMODE="2026-12-28T06:00">
    <TITLE>Tide table</TITLE>
  </ITEM>
  <ITEM HREF="notices\buoy.html">
    <TITLE>North buoy unlit</TITLE>
  </ITEM>
</CHANNEL>
