<?XML VERSION="1.0" ENCODING="UTF-8"?>
<!-- Every part of the final format, once. -->
<CHANNEL BASE="https://quay.test/news/" HREF="index.html" SELF="quay.cdf" LEVEL="1" LASTMOD="2024-01-02T03:04">
  <TITLE>Café &amp; Quay</TITLE>
  <ABSTRACT>Notices
    for small boats.</ABSTRACT>
  <LOGO HREF="icon.gif" STYLE="ICON"/>
  <LOGO HREF="bar.gif" STYLE="IMAGE"/>
  <LOGO HREF="wide.gif" STYLE="IMAGE-WIDE"/>
  <USAGE VALUE="SoftwareUpdate"/>
  <LOGIN DOMAIN="quay.test" METHOD="BASIC" USER="guest"/>
  <SCHEDULE STARTDATE="2024-01-01" STOPDATE="2099-12-31" TIMEZONE="+0100">
    <INTERVALTIME HOUR="12"/>
    <EARLIESTTIME HOUR="4"/>
    <LATESTTIME HOUR="5" MIN="30"/>
  </SCHEDULE>
  <LOGTARGET HREF="/hits" METHOD="POST" SCOPE="OFFLINE">
    <HTTP-EQUIV NAME="encoding-type" VALUE="gzip"/>
    <PURGETIME HOUR="72"/>
  </LOGTARGET>
  <SOFTPKG NAME="Tides" HREF="tides/" VERSION="2,1,0,7" STYLE="MSICD" PRECACHE="YES">
    <TITLE>Tide clock</TITLE>
    <LANGUAGE VALUE="en;no"/>
    <IMPLEMENTATION>
      <OS VALUE="Winnt"><OSVERSION VALUE="4,0,0,0"/></OS>
      <PROCESSOR VALUE="x86"/>
      <CODEBASE HREF="tides.cab" SIZE="400" FILENAME="tides.inf"/>
    </IMPLEMENTATION>
    <DEPENDENCY><SOFTPKG NAME="Charts" VERSION="1,0,0,0"/></DEPENDENCY>
    <DELETEONINSTALL/>
  </SOFTPKG>

  <ITEM HREF="tides.html?port=1&amp;copy=2" PRECACHE="YES">
    <TITLE XML-SPACE="PRESERVE">High  water
low  water</TITLE>
    <LOG VALUE="document:view"/>
  </ITEM>
  <ITEM HREF="letter.html"><USAGE VALUE="Email"/></ITEM>
  <ITEM HREF="waves.html"><USAGE VALUE="ScreenSaver"/></ITEM>
  <CHANNEL BASE="../old/" PRECACHE="NO">
    <A HREF="index.html"></A>
    <TITLE>Archive</TITLE>
    <ITEM HREF="1998.html">
      <TITLE>1998</TITLE>
      <SCHEDULE><INTERVALTIME DAY="7"/><LATESTTIME DAY="1"/></SCHEDULE>
    </ITEM>
    <ITEM HREF="horn.wav"><USAGE VALUE="NONE"/></ITEM>
  </CHANNEL>
</CHANNEL>
