-- Normalised pointwise mutual information, from counts of papers: 0 is chance, and 1 is never apart.
CREATE MACRO npmi(shared, one, other, total) AS
CASE WHEN shared = total THEN 1 ELSE ln(shared / one * total / other) / ln(total / shared) END;

CREATE VIEW gene_years AS
SELECT gene_id, symbol, tax_id, year, count(*) AS mentions, count(DISTINCT pmid) AS papers
FROM mentions
WHERE gene_id IS NOT NULL
GROUP BY ALL;

-- Each pair stands both ways round, so that a condition on gene_id or symbol finds all its partners.
-- Such a condition narrows `in_paper`, and the other side is grouped only after the join, so only its papers are.
CREATE VIEW gene_pairs AS
WITH in_paper AS (
    SELECT pmid, gene_id, symbol, list(DISTINCT sentence) AS sentences
    FROM mentions
    WHERE gene_id IS NOT NULL
    GROUP BY ALL
), alone AS (
    SELECT gene_id, count(DISTINCT pmid) AS papers FROM mentions WHERE gene_id IS NOT NULL GROUP BY ALL
), meetings AS (
    SELECT pmid, one.gene_id, one.symbol, other.gene_id AS other_gene_id, other.symbol AS other_symbol,
        count(DISTINCT sentence) FILTER (list_contains(sentences, sentence)) AS sentences
    FROM mentions AS other JOIN in_paper AS one USING (pmid)
    WHERE one.gene_id != other.gene_id
    GROUP BY ALL
), together AS (
    SELECT gene_id, symbol, other_gene_id, other_symbol, count(*) AS papers, sum(sentences)::BIGINT AS sentences
    FROM meetings
    GROUP BY ALL
)
SELECT together.*, one.papers AS gene_papers, other.papers AS other_papers,
    npmi(together.papers, one.papers, other.papers, total) AS npmi
FROM together
JOIN alone AS one ON one.gene_id = together.gene_id
JOIN alone AS other ON other.gene_id = together.other_gene_id
CROSS JOIN (SELECT count(DISTINCT pmid) AS total FROM mentions WHERE gene_id IS NOT NULL);
