<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must pin Loadline's versions and nobody else's. -->
  <groupId>dev.loadline</groupId>
  <artifactId>loadline-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of all Loadline artifacts.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-limiter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-backpressure</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-shedding</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-servlet-filter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-netty-filter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-retry-budget</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-okhttp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-apache-httpclient</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-netty-client</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.loadline</groupId>
        <artifactId>loadline-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
