<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the jars that ./build and ./check fetch from Maven Central. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.kith</groupId>
  <artifactId>app</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>build</id>
      <dependencies>
        <dependency><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>14-robolectric-10818077</version></dependency>
        <dependency><groupId>com.jakewharton.android.repackaged</groupId><artifactId>dalvik-dx</artifactId><version>16.0.1</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>check</id>
      <dependencies>
        <!-- Robolectric 4 needs androidx.test, which is not on Maven Central. -->
        <dependency><groupId>org.robolectric</groupId><artifactId>robolectric</artifactId><version>3.8</version></dependency>
        <dependency><groupId>org.robolectric</groupId><artifactId>android-all</artifactId><version>8.1.0-robolectric-4611349</version></dependency>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
