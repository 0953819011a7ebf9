site_name: web3sentinel
site_dir: dist/site
strict: true
theme: {name: readthedocs, highlightjs: false}
markdown_extensions: [tables, pymdownx.superfences, pymdownx.snippets, {toc: {permalink: true}}]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options: {show_source: false, show_root_full_path: false, show_bases: false, show_attribute_values: false, merge_init_into_class: true, show_root_heading: true, show_if_no_docstring: true, inherited_members: true, show_signature_annotations: true, filters: ["!^_"]}
validation:
  anchors: warn
nav:
  - Tutorial: index.md
  - Recipes: recipes.md
  - Find bugs: [run.md, rules.md, promises.md, config.md, reports.md, results.md]
  - Write tests: [pytest.md, typescript.md, window.md, wallet.md, forks.md, market.md]
  - Safety: [safety.md, guard.md]
  - Models: [models.md, agent.md, mcp.md, audit.md, recon.md]
  - Teams: [audit-diff.md, provenance.md, fleet.md]
  - Reference: [api.md, changelog.md]
  - Contributing: [architecture.md, speed.md]
