<?XML version="1.0"?>
<Channel HREF="http://quay.test/old.cdf" IsClonable="YES">
  <IntroURL VALUE="http://quay.test/"/>
  <LastMod VALUE="1994.11.05T08:15-0500"/>
  <Title VALUE="Old Quay"/>
  <Abstract VALUE="Ropes &amp; sails"/>
  <Author VALUE="The harbour office"/>
  <Publisher>The port</Publisher>
  <Copyright VALUE="1997"/>
  <PublicationDate VALUE="1997.03.09"/>
  <Keywords VALUE="boats, tides"/>
  <Category VALUE="http://quay.test/categories#sea"/>
  <CategoryDef>
    <CategoryName VALUE="Sea"/>
    <Description VALUE="Salt water"/>
    <CategoryDef><CategoryName VALUE="Tides"/></CategoryDef>
  </CategoryDef>
  <Rating PICS-Label="(PICS-1.1 labels)"/>
  <Authorization VALUE="certificate"/>
  <MinStorage VALUE="300"/>
  <Logo HREF="http://quay.test/big.gif" Type="BIG"/>
  <Logo HREF="http://quay.test/small.gif" Type="SMALL"/>
  <Logo HREF="http://quay.test/wide.gif" Type="WIDE"/>
  <Schedule>
    <StartDate VALUE="1997.03.01T00:00-0500"/>
    <EndDate VALUE="1997.12.31T23:00-0500"/>
    <IntervalTime DAY="1"/>
    <LatestTime HOUR="1" SEC="30"/>
  </Schedule>
  <!-- A hidden picture -->
  <Item HREF="http://quay.test/map.gif" IsVisible="NO" MIMEType="image/gif" Priority="HI" Precache="DEFAULT"/>
  <Tracking><PostURL HREF="http://quay.test/hits"/></Tracking>
  <Channel HREF="http://quay.test/ferry.cdf">
    <IntroURI VALUE="http://quay.test/ferry.html"/>
    <Title VALUE="Ferry"/>
    <UserSchedule VALUE="WEEKLY"/>
  </Channel>
</Channel>
