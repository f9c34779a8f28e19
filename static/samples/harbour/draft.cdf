<!-- The form that was sent to the W3C in March 1997. "Upgrade" rewrites it as the final one. -->
<Channel HREF="draft.cdf" IsClonable="YES">
  <IntroURL VALUE="index.html"/>
  <Title VALUE="Old Harbour"/>
  <Abstract VALUE="The harbour channel, as it might have been written in 1997."/>
  <LastMod VALUE="1997.03.12T08:15-0500"/>
  <Publisher VALUE="The harbour office"/>
  <Copyright VALUE="1997 the harbour office"/>
  <Keywords VALUE="tides, weather, boats"/>
  <MinStorage VALUE="200"/>
  <Logo HREF="images/bar.gif" Type="REGULAR"/>
  <Logo HREF="images/wide.gif" Type="WIDE"/>
  <Logo HREF="images/icon.gif" Type="SMALL"/>
  <Schedule>
    <StartDate VALUE="1997.03.10T00:00-0500"/>
    <EndDate VALUE="1997.12.31T23:00-0500"/>
    <IntervalTime HOUR="12"/>
    <EarliestTime HOUR="5"/>
    <LatestTime HOUR="7"/>
  </Schedule>
  <Item HREF="tides.html" MIMEType="text/html" Priority="HI">
    <Title VALUE="Tide table"/>
    <LastMod VALUE="1997.03.12T08:15-0500"/>
  </Item>
  <Item HREF="images/chart.gif" MIMEType="image/gif" IsVisible="NO"/>
</Channel>
