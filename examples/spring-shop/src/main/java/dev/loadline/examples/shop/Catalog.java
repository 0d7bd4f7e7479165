package dev.loadline.examples.shop;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Each method holds one of the pool's ten connections for 40 ms, so the shop can serve about 250 requests a second. */
@Repository
class Catalog {
    private final JdbcClient database;

    Catalog(JdbcClient database) {
        this.database = database;
    }

    String recommend() {
        return slowly("select listagg(name, ', ') from products");
    }

    String order(int product) {
        return slowly("select id from final table (insert into orders (product) values (?))", product);
    }

    String describe(long order) {
        return slowly(
                "select coalesce(max(name), 'unknown') from orders join products on products.id = product where orders.id = ?",
                order);
    }

    private String slowly(String query, Object... parameters) {
        return database.sql("select result, pause(40) from (" + query + ") as quick (result)")
                .params(parameters)
                .query((row, number) -> row.getString(1))
                .single();
    }
}
