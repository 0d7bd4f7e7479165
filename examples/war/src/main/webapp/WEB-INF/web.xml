<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="4.0">
  <filter>
    <filter-name>loadline</filter-name>
    <filter-class>dev.loadline.servlet.LoadlineFilter</filter-class>
    <async-supported>true</async-supported>
    <init-param><param-name>routes.search.path</param-name><param-value>/search.html</param-value></init-param>
    <init-param><param-name>routes.search.priority</param-name><param-value>low</param-value></init-param>
    <init-param><param-name>routes.search.quota</param-name><param-value>5/1m</param-value></init-param>
    <init-param><param-name>trust.proxies</param-name><param-value>none</param-value></init-param>
    <init-param><param-name>routes.status.path</param-name><param-value>/loadline</param-value></init-param>
    <init-param><param-name>routes.status.exempt</param-name><param-value>true</param-value></init-param>
  </filter>
  <filter-mapping>
    <filter-name>loadline</filter-name>
    <url-pattern>/*</url-pattern>
    <dispatcher>REQUEST</dispatcher>
    <dispatcher>ASYNC</dispatcher>
  </filter-mapping>

  <servlet>
    <servlet-name>loadline-status</servlet-name>
    <servlet-class>dev.loadline.servlet.StatusServlet</servlet-class>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>loadline-status</servlet-name>
    <url-pattern>/loadline</url-pattern>
  </servlet-mapping>

  <security-constraint>
    <web-resource-collection>
      <web-resource-name>status</web-resource-name>
      <url-pattern>/loadline</url-pattern>
    </web-resource-collection>
    <auth-constraint><role-name>operator</role-name></auth-constraint>
  </security-constraint>
  <login-config><auth-method>BASIC</auth-method></login-config>
  <security-role><role-name>operator</role-name></security-role>
</web-app>
