<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.loadline</groupId>
    <artifactId>loadline-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>loadline-netty-client</artifactId>
  <description>Netty's channel pools, through a Caller.</description>

  <properties>
    <module.name>dev.loadline.nettyclient</module.name>
    <!-- Every Netty close and release returns a future, and nothing more can be done if it fails. -->
    <errorprone.options>-Xep:FutureReturnValueIgnored:OFF</errorprone.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.loadline</groupId>
      <artifactId>loadline-retry-budget</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>${netty.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.wiremock</groupId>
      <artifactId>wiremock-standalone</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.loadline</groupId>
      <artifactId>loadline-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The same tests on the next major version. -->
          <execution>
            <id>netty-next</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>netty-next</reportNameSuffix>
              <classpathDependencyExcludes>
                <exclude>io.netty:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>io.netty</groupId>
                  <artifactId>netty-codec-http</artifactId>
                  <version>${netty-next.version}</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
