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

  <artifactId>loadline-okhttp</artifactId>
  <description>OkHttp, through a Caller.</description>

  <properties>
    <module.name>dev.loadline.okhttp</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.loadline</groupId>
      <artifactId>loadline-retry-budget</artifactId>
    </dependency>
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp</artifactId>
      <version>4.12.0</version>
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
            <id>okhttp-next</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>okhttp-next</reportNameSuffix>
              <classpathDependencyExcludes>
                <exclude>com.squareup.okhttp3:*</exclude>
                <exclude>com.squareup.okio:*</exclude>
                <exclude>org.jetbrains.kotlin:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>com.squareup.okhttp3</groupId>
                  <artifactId>okhttp-jvm</artifactId>
                  <version>5.5.1</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
