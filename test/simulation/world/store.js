import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { migrate } from "../../../app/store/migrations/index.ts";

const empty = new Database(":memory:");
await migrate(new Kysely({ dialect: new SqliteDialect({ database: empty }) }));
const IMAGE = empty.serialize();

/** A database in memory, which outlives the Apps that use it. */
export class Store {
  database = new Database(IMAGE);
  #statements = new Map();

  /** Each statement, `begin` and `commit` included, first waits for `before`. */
  connect(before) {
    const prepare = (sql) =>
      this.#statements.get(sql) ?? this.#statements.set(sql, this.database.prepare(sql)).get(sql);
    const dialect = new SqliteDialect({ database: { prepare, close() {} } });
    const driver = dialect.createDriver();
    const acquire = driver.acquireConnection.bind(driver);
    driver.acquireConnection = async () => {
      const connection = await acquire();
      return {
        async executeQuery(query) {
          await before(query.sql);
          return connection.executeQuery(query);
        },
      };
    };
    dialect.createDriver = () => driver;
    return new Kysely({ dialect });
  }

  /** What the database does when a process dies. */
  rollBack() {
    if (this.database.inTransaction) this.database.exec("rollback");
  }
}
