<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp" android:height="48dp" android:viewportWidth="24" android:viewportHeight="24">
  <path android:strokeColor="#2f7d68" android:strokeWidth="2.2"
      android:pathData="M3,12a6,6 0 1,0 12,0a6,6 0 1,0 -12,0M9,12a6,6 0 1,0 12,0a6,6 0 1,0 -12,0"/>
</vector>
