<?xml version="1.0" encoding="UTF-8"?>
<CHANNEL HREF="index.html">
  <TITLE>Star Atlas updates</TITLE>
  <ABSTRACT>Tells you when there is a new Star Atlas.</ABSTRACT>
  <LOGO HREF="bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>
  <LOGO HREF="icon.gif" STYLE="ICON"/>
  <USAGE VALUE="SoftwareUpdate"/>
  <SCHEDULE>
    <INTERVALTIME DAY="1"/>
    <EARLIESTTIME HOUR="15"/>
    <LATESTTIME HOUR="18"/>
  </SCHEDULE>

  <!-- The channel gleams when VERSION rises. See the Contents tab. -->
  <SOFTPKG NAME="Star Atlas" VERSION="2,1,0,0" HREF="atlas.html">
    <TITLE>Star Atlas 2.1</TITLE>
    <ABSTRACT>Adds the southern sky.</ABSTRACT>
    <IMPLEMENTATION>
      <OS VALUE="Winnt"><OSVERSION VALUE="4,0,0,0"/></OS>
      <OS VALUE="Win95"/>
      <PROCESSOR VALUE="x86"/>
      <LANGUAGE VALUE="en"/>
    </IMPLEMENTATION>
  </SOFTPKG>
</CHANNEL>
