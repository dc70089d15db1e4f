CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400000)
INSERT INTO orders SELECT i, i * 7919 % 50021, i * 31 % 1000 / 7.0, printf('%x', i * 2654435761 % 4294967296) FROM n;
CREATE INDEX by_customer ON orders (customer);
SELECT count(*), round(sum(a.amount * b.amount)) FROM orders a JOIN orders b ON a.customer = b.customer WHERE a.note < b.note;
SELECT count(*) FROM (SELECT substr(note, 1, 4) AS prefix, avg(amount) FROM orders GROUP BY prefix ORDER BY 2);
