-- How each format spells an annotation and a document. Every change to text keeps its length, so offsets hold.

-- The third members of triples, sorted by the first two.
CREATE MACRO in_order(triples) AS [struct_extract(triple, 3) FOR triple IN list_sort(triples)];

-- A FLOAT as the DOUBLE that prints the same.
CREATE MACRO shortest(score) AS score::VARCHAR::DOUBLE;

-- Control characters, and what some readers take for the end of a line, become spaces.
CREATE MACRO plain(text) AS regexp_replace(text, '[\x00-\x1f\x85\x{2028}\x{2029}\x{fffe}\x{ffff}]', ' ', 'g');

-- Readers know a title or an abstract by |t| or |a| anywhere in a line.
CREATE MACRO pubtator_text(text) AS plain(text).replace('|t|', '¦t¦').replace('|a|', '¦a¦');

CREATE MACRO pubtator_annotation(pmid, start_char, end_char, text, type, ids, score) AS concat_ws(
    chr(9), pmid, start_char, end_char, pubtator_text(text), type, coalesce(nullif(pubtator_text(ids).trim(), ''), '-')
) || chr(10);

-- Readers also trim each line, which would shift the abstract, so a title's last space becomes one of zero width.
CREATE MACRO pubtator_document(pmid, year, journal, retracted, title, abstract, in_title, in_abstract) AS concat(
    pmid, '|t|', regexp_replace(pubtator_text(title), '\pZ$', chr(8203)), chr(10),
    pmid, '|a|', pubtator_text(abstract), chr(10),
    array_to_string(in_title, ''), array_to_string(in_abstract, ''), chr(10)
);

CREATE MACRO xml_text(text) AS plain(text).replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;');

-- Nothing, for a null value.
CREATE MACRO infon(key, value) AS '<infon key="' || key || '">' || value || '</infon>';

CREATE MACRO xml_annotation(pmid, start_char, end_char, text, type, ids, score) AS concat(
    '<annotation id="', start_char, '">', infon('type', type), infon('identifier', xml_text(nullif(ids, ''))),
    infon('score', score), '<location offset="', start_char, '" length="', end_char - start_char, '"/><text>',
    xml_text(text), '</text></annotation>'
);

CREATE MACRO xml_passage(type, start_char, text, annotations) AS concat(
    '<passage>', infon('type', type), '<offset>', start_char, '</offset><text>', xml_text(text), '</text>',
    array_to_string(annotations, ''), '</passage>'
);

CREATE MACRO xml_document(pmid, year, journal, retracted, title, abstract, in_title, in_abstract) AS concat(
    '<document><id>', pmid, '</id>', infon('year', year), infon('journal', xml_text(journal)),
    infon('retracted', nullif(retracted, false)), xml_passage('title', 0, title, in_title),
    if(abstract = '', '', xml_passage('abstract', length(title) + 1, abstract, in_abstract)), '</document>', chr(10)
);

-- JSON allows these three line ends inside a string, but readers of JSON Lines split at them.
CREATE MACRO one_line(value) AS
to_json(value)::VARCHAR.replace(chr(133), '\u0085').replace(chr(8232), '\u2028').replace(chr(8233), '\u2029');

CREATE MACRO json_infon(key, value) AS '"' || key || '":' || to_json(value::VARCHAR);

CREATE MACRO json_annotation(pmid, start_char, end_char, text, type, ids, score) AS concat(
    '{"id":"', start_char, '","infons":{',
    concat_ws(',', json_infon('type', type), json_infon('identifier', nullif(ids, '')), json_infon('score', score)),
    '},"text":', to_json(text), ',"locations":[{"offset":', start_char, ',"length":', end_char - start_char, '}]}'
);

CREATE MACRO json_passage(type, start_char, text, annotations) AS concat(
    '{"offset":', start_char, ',"infons":{"type":"', type, '"},"text":', to_json(text),
    ',"sentences":[],"annotations":[', array_to_string(annotations, ','), '],"relations":[]}'
);

CREATE MACRO json_document(pmid, year, journal, retracted, title, abstract, in_title, in_abstract) AS concat(
    '{"id":"', pmid, '","infons":{',
    concat_ws(
        ',', json_infon('year', year), json_infon('journal', journal), json_infon('retracted', nullif(retracted, false))
    ),
    '},"passages":[', json_passage('title', 0, title, in_title),
    if(abstract = '', '', ',' || json_passage('abstract', length(title) + 1, abstract, in_abstract)),
    '],"annotations":[],"relations":[]}'
);
