create table products (id int primary key, name varchar(40));
insert into products values (1, 'Assam'), (2, 'Sencha'), (3, 'Rooibos');
create table orders (id bigint generated always as identity primary key, product int references products);

-- An embedded database answers at once. This stands in for the time that a real one takes.
create alias pause for 'java.lang.Thread.sleep(long)';
