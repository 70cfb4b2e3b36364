<?xml version="1.0" encoding="utf-8"?>
<!-- allowBackup does not cover a move to a new phone, which would copy the page's cookie. -->
<data-extraction-rules>
  <cloud-backup><exclude domain="root" path="."/></cloud-backup>
  <device-transfer><exclude domain="root" path="."/></device-transfer>
</data-extraction-rules>
